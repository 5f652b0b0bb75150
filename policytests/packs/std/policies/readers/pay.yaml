register: pay
readers: [hr]
actions: {set: {to: set}, note: {}}
rules: [{id: large, require: "input.key != 'large'", effect: hold}]
