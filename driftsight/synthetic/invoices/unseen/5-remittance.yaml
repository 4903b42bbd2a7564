# The items come first, and the addresses are on a slip at the foot.
footer: {y: 9-14, blocks: [imprint], align: [left, right], style: [plain, tinted]}
table: {below: footer, y: 6-12, rows: 4-11, style: [dark, bare, grid]}
notes: {below: table, y: 6-12, blocks: [notes terms], align: left}
logo: {y: 236-250, width: 50, style: [above, emblem, badge], size: 18-26}
header: {x: 76-82, y: 218-232, blocks: [title, buyer details], style: [boxed, plain]}
