"""The one look of all pages and plots. A report is a single HTML file, with no scripts and no links out."""
