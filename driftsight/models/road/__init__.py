"""The wet-road model of the thesis's chapter 2. Only `learning` needs torch."""
