"""Choose which checks a proposed call needs, and calibrate that choice to a risk target or a cost budget."""
