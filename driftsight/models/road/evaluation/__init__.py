"""How well any model's scores find wet roads, by frame and by event (the thesis, section 2.3.3)."""
