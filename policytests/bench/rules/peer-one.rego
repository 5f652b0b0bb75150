package main

task := data.tasks[input.key]

deny contains sprintf("terminal: %s is closed", [input.key]) if task.state == "closed"

deny contains sprintf("claimant-only: %s is claimed by %s", [input.key, task.claimant]) if {
	input.action == "close"
	task.claimant != input.actor
}
