"""Results that are kept between runs, with what each depends on."""
