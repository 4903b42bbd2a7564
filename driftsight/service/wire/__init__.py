"""From the messages that inference servers send to frames and model outputs."""
