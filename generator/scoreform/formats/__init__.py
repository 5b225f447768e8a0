"""Writing HTML pages, SVG plots and .xlsx workbooks."""
