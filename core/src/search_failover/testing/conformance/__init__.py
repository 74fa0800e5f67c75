"""The checks that every engine must pass. Subclass a suite as `TestSomething`, and pytest runs them."""
