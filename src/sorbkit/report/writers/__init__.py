"""A page, written as HTML, a Word document, a workbook and a folder of figures."""
