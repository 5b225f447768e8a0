"""The ODK engines that run a form, and the processes that hold them."""
