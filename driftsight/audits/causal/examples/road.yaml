# Roadside cameras, labelled wet or dry by someone who sees only the frame.
# The table is a manifest from `driftsight road prepare`: path,site,time,label,split.
title: Wet roads
input: image
target: label
truth: water            # What the label stands for
acquisition: [camera]   # How the input is captured

variables:
  split: domain         # Training, or the world that the model will meet
  site: observed
  season: {column: season(time)}
  hour: {column: hour(time)}
  weather: hidden
  traffic: hidden
  water: hidden
  light: hidden
  camera: hidden        # Its model, and where it points
  image: observed
  label: {values: [dry, wet]}
  daylight: selection   # Frames of the night are dropped
  sampled: selection    # The days to label are drawn at random

arrows:
  - split -> site, season
  - site, season -> weather -> water
  - site, hour -> traffic -> water
  - site -> water, camera, image, daylight
  - season, hour -> light, daylight
  - water, light, camera -> image
  - image -> label

group: [site, day(time)]   # The frames of one camera-day are not independent
