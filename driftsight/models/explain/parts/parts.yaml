# The parts that show in a photograph. A part under another lies inside it, and is left out.
# A class covers its kinds too, where WordNet is installed: bird stands for gull.
car:
  - wheel: [tyre, hubcap]
  - door: [handle]
  - windscreen
  - hood
  - bumper
  - headlight
  - tail light
  - mirror
truck: [wheel, cab: [windscreen, door], cargo bed, bumper, headlight, mirror]
bus: [wheel, door, window, windscreen, headlight, mirror]
motorcycle: [wheel, handlebar, seat, fuel tank, engine, exhaust, headlight]
bicycle: [wheel: [spoke, tyre], handlebar, saddle, pedal, chain]
airplane: [fuselage: [window, cockpit], wing, engine, tail, landing gear]
locomotive: [cab, wheel, headlight, buffer]
ship: [hull, deck, bridge, funnel, mast]
bird: [head: [beak, eye], wing, tail, leg, breast]
fish: [head: [eye, mouth], fin, tail, scales]
dog: [head: [ear, eye, muzzle], torso, leg: [paw], tail]
cat: [head: [ear, eye, whiskers], torso, leg: [paw], tail]
horse: [head: [ear, eye, muzzle], mane, torso, leg: [hoof], tail]
bovid: [head: [ear, eye, muzzle], horn, torso, leg: [hoof], tail]
carnivore: [head: [ear, eye, muzzle], torso, leg: [paw], tail]
ungulate: [head: [ear, eye], torso, leg, tail]
insect: [head, antenna, wing, leg, abdomen]
person: [head: [face, hair], torso, arm: [hand], leg: [foot]]
bottle: [cap, neck, label]
chair: [seat, backrest, leg]
guitar: [body: [bridge], neck: [fret], headstock]
laptop: [screen, keyboard: [key], touchpad]
