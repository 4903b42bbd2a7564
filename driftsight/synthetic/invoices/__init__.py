"""Scanned invoices with made-up content, and the masks of their regions and words."""

from driftsight.synthetic.invoices.drifts import DRIFT_KINDS, Drift
from driftsight.synthetic.invoices.library import familiar_templates, load_templates
from driftsight.synthetic.invoices.page import CLASSES, Invoice, invoice
from driftsight.synthetic.invoices.template import Template

__all__ = [
    "CLASSES",
    "DRIFT_KINDS",
    "Drift",
    "Invoice",
    "Template",
    "familiar_templates",
    "invoice",
    "load_templates",
]
