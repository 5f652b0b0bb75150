package tasks

waiting contains sprintf("%s comes after %s", [input.key, earlier]) if {
	some earlier in object.get(data.record.fields, "after", [])
	not closed(earlier)
}

closed(key) if data.facts.tasks.records[key].state == "closed"
