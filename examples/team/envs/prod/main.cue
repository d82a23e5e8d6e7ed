package env

environment: "prod"

services: web: {
	size:      "m7i.large"
	instances: 4
	log_level: "warn"
}

services: worker: instances: 2
