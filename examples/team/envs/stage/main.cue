package env

environment: "stage"

services: web: {
	size:      "t3.small"
	instances: 2
	log_level: "info"
}

services: worker: instances: 1
