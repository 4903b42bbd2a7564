"""The drift study of Garcea's thesis (2023, section 4.2), with its detector beside the default one."""
