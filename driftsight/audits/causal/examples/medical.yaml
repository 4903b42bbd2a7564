# Prostate cancer in magnetic resonance images, with the radiologist's report as the label.
# If a biopsy gives the label instead, replace `image -> diagnosis` by `disease -> diagnosis`:
# the task is then anticausal.
title: Prostate cancer
input: image
target: diagnosis
truth: disease
acquisition: [scanner]

variables:
  hospital: domain
  age: observed
  disease: hidden
  anatomy: hidden
  scanner: observed
  reader: observed      # The radiologist, with their habits
  image: observed
  diagnosis: observed
  biopsied: selection   # Only suspicious cases go on to a biopsy, and so into the dataset

arrows:
  - hospital -> age, scanner, reader
  - age -> disease, anatomy
  - disease -> anatomy
  - anatomy, scanner -> image
  - image -> diagnosis
  - reader -> diagnosis -> biopsied
