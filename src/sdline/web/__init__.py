"""The local page: it reads a form, calls the library and hands over to the views."""
