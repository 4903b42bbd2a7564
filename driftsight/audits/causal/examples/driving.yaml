# Finding people in dashboard-camera frames. The table has BDD100K's attributes and box counts.
title: People in driving scenes
input: image
target: people
acquisition: [camera]

variables:
  place: domain         # The city, which the table does not give
  scene: observed
  weather: observed
  time of day: {column: timeofday}
  people: {column: count_person}
  cars: {column: count_car}
  camera: hidden
  image: observed
  brightness: observed

arrows:
  - place -> scene, camera
  - scene, time of day -> people, cars
  - weather -> people
  - scene, weather, time of day, people, cars, camera -> image
  - image -> brightness

group: prefix(name)     # Frames whose names start alike
missing: [undefined]
