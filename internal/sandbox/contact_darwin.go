package sandbox

// watch has no way to see calls here. The guard is part of the profile.
func (p *post) watch() error {
	p.reader.giveUp()
	p.note(cannotWatch, 1)
	return nil
}
