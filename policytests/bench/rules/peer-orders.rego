package orders

order := data.orders_by_key[input.key]

deny contains "it is paid" if order.state == "paid"

deny contains "it is not placed" if {
	input.action == "pay"
	order.state != "placed"
}

deny contains sprintf("%s placed it", [input.actor]) if {
	input.action == "pay"
	order.placed_by == input.actor
}

deny contains "it is frozen" if {
	input.action == "pay"
	order.frozen
}

deny contains "it is more than was ordered" if {
	input.action == "pay"
	input.body.amount > order.amount
}

deny contains "it is over the limit" if {
	input.action == "pay"
	input.body.amount > data.settings.limit
}

deny contains "it is in another currency" if {
	input.action == "pay"
	input.body.currency != order.currency
}

deny contains sprintf("%s may not pay", [order.team]) if {
	input.action == "pay"
	not order.team in data.settings.teams
}
