// The network that the three environments share: a subnet in each of the region's first zones.
package network

import (
	"list"
	"infra.local/company"
	"pravo.dev/pravo"
	"pravo.dev/pravo/cidr"
	"pravo.dev/providers/hashicorp/aws"
)

$settings: pravo.#Settings & {
	state: company.states.network
	policies: ["../policies"]
}

$aws: aws.#Provider & {
	$version: "~> 6.0"
	region:   company.region
	default_tags: [{tags: {Team: "platform", Environment: "shared"}}]
}

zones: $aws.#Data.aws_availability_zones & {state: "available"}

vpc: $aws.#Resource.aws_vpc & {cidr_block: "10.0.0.0/16"}

subnets: {
	for i, zone in list.Take(zones.names, 2) {
		(zone): $aws.#Resource.aws_subnet & {
			vpc_id:            vpc.id
			availability_zone: zone
			cidr_block: (cidr.#Subnet & {prefix: vpc.cidr_block, newbits: 8, netnum: i}).out
		}
	}
}

vpc_id: pravo.#Output & {value: vpc.id}
vpc_range: pravo.#Output & {value: vpc.cidr_block}
subnet_ids: pravo.#Output & {value: [for subnet in subnets {subnet.id}]}
