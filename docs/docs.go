// Package docs holds the pages of the manual that `writ help` prints.
package docs

import _ "embed" // for the pages

// The pages.
var (
	//go:embed tutorial.md
	Tutorial string
	//go:embed glossary.md
	Glossary string
	//go:embed policy.md
	Policy string
	//go:embed rego.md
	Rego string
	//go:embed deadlines.md
	Deadlines string
	//go:embed changing.md
	Changing string
	//go:embed authority.md
	Authority string
	//go:embed logins.md
	Logins string
	//go:embed ci.md
	CI string
	//go:embed files.md
	Files string
)
