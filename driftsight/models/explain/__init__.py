"""What a model looks at: attributions, a workbench, and explanations by parts."""
