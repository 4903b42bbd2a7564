"""The document segmenter of the thesis's section 4.2."""
