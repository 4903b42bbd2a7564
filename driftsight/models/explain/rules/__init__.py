"""The methods that change the backward pass, one operation at a time.

Captum's versions hook modules, so they miss functional activations and residual additions, and fail on a
module that is used twice. These rules see each call of a torch function, however it is made.
"""
