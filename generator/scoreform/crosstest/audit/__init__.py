"""The audit of a form that somebody else wrote: does it compute the score?"""
