package sandbox

// Guarded is the policy for generated tests and inputs.
func (p Policy) Guarded() Policy {
	p.guarded = true
	return p
}
