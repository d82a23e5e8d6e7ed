// A root takes in the files of its package in the folders above it, so this is part of dev, stage and prod.
package env

import (
	"infra.local/company"
	"infra.local/service"
	"pravo.dev/pravo"
	"pravo.dev/providers/hashicorp/aws"
	"pravo.dev/providers/hashicorp/random"
	"pravo.dev/providers/pravo/std"
)

environment: "dev" | "stage" | "prod"

$settings: pravo.#Settings & {
	state: company.states[environment]
	policies: ["../../policies"]
}

// Within these bounds, each root's lock file says which version it uses.
$aws: aws.#Provider & {
	$version: "~> 6.0"
	region:   company.region
	default_tags: [{tags: {Team: "shop", Environment: environment}}]
}
$random: random.#Provider & {$version: "~> 3.0"}
$std: std.#Provider

network: $std.#Data.std_state & {state: company.states.network}

password: $random.#Resource.random_password & {length: 32, special: false}

db_password: $aws.#Resource.aws_ssm_parameter & {
	name:  "/shop/\(environment)/db-password"
	type:  "SecureString"
	value: password.result
}

internal: $aws.#Resource.aws_security_group & {
	name:   "shop-\(environment)"
	vpc_id: network.outputs.vpc_id
	ingress: [{from_port: 443, to_port: 443, protocol: "tcp", cidr_blocks: [network.outputs.vpc_range]}]
	egress: [{from_port: 443, to_port: 443, protocol: "tcp", cidr_blocks: ["0.0.0.0/0"]}]
}

services: [Name=string]: service.#Service & {
	provider: $aws
	secret:   db_password
	firewall: internal
	subnets:  network.outputs.subnet_ids
	title:    "shop-\(environment)-\(Name)"
	// Image ids differ by region. This is one that moto knows.
	image: "ami-12c6146b"
}

services: {web: _, worker: _}
