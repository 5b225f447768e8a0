"""Updating PO files, exchanging a spreadsheet with translators, and recording their sign-off."""
