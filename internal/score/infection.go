package score

// NeverInfected reports whether the evidence on a survivor is that tests ran it, and it never gave another value.
func NeverInfected(evidence string) bool { return evidence == neverInfects }
