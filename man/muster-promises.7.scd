muster-promises(7)

# NAME

muster-promises - what muster guarantees of your data, and how that is tested
