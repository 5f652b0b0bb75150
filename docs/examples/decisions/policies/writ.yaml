settings:
  team: [ann, bob, cy]
