package policy

// CheckAll is Load with the shipped files checked too.
func CheckAll(b Bundle) error {
	_, _, err := load(b, func(string) bool { return false })
	return err
}
