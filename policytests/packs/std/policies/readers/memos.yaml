register: memos
actions: {note: {to: noted}}
