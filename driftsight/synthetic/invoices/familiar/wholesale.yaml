# A long, ruled list from a stock system.
fonts: [fira-mono, noto-sans, fira-sans]
margin: 9-14
logo: {y: 9-14, align: [left, right], size: 13-19}
header: {below: logo, y: 3-7, blocks: [title, seller buyer details], align: left, style: [boxed, tinted]}
table:
  below: header
  y: 4-9
  rows: 8-16
  columns: [position, code, item, quantity, price, tax, amount]
  style: [grid, columns, zebra]
terms: {below: table, y: 4-8, blocks: [terms], chance: 0.6}
footer: {y: 264-270, blocks: [contact bank], style: [boxed, rule]}
