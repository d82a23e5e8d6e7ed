package env

environment: "dev"

services: web: {
	size:      "t3.micro"
	instances: 1
	log_level: "debug"
}

services: worker: instances: 1
