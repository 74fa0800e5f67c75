"""A call's arguments, declared once for every interface, and the text that a model gets back."""
