package orders

own contains sprintf("%s placed it", [input.actor]) if data.record.last.place.actor == input.actor

frozen contains "it is frozen" if data.record.fields.frozen

over_order contains "it is more than was ordered" if input.body.amount > data.record.fields.amount

over_limit contains "it is over the limit" if input.body.amount > data.settings.limit

other_currency contains "it is in another currency" if input.body.currency != data.record.fields.currency

unknown_team contains sprintf("%s may not pay", [data.record.fields.team]) if {
	not data.record.fields.team in data.settings.teams
}
