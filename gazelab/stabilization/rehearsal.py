def rehearse(c): pass
