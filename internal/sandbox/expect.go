package sandbox

// Expect gets ready for a command like this one, so that it starts sooner. If that fails, Start will say why.
func (b *Box) Expect(c Command) {
	if s, err := b.hire(c); err == nil {
		b.release(s)
	}
}
