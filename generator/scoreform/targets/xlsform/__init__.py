"""An ODK XLSForm, and the XForm that phones load."""
