# The header beside the logo, and a band of colour at the foot.
fonts: [ubuntu, fira-sans, noto-sans]
margin: 10-16
logo: {y: 12-22, width: 58, size: 17-24}
header: {x: 80-88, y: 12-20, blocks: [title, buyer details], align: [left, spread], style: [plain, tinted]}
table: {below: header, y: 10-22, rows: 4-13, style: [band, zebra]}
notes: {below: table, y: 5-14, blocks: [notes terms], align: left, chance: 0.8}
footer: {y: 266-272, blocks: [imprint], align: [centre, left], style: [band, tinted]}
