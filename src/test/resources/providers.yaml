# What each provider's objects look like, one document for each. ProvidersTest runs every case.
#   pins:     an InfraMachine's spec, and the field that keeps it from being spread over three domains
#   running:  a Machine without a domain and its Node, and the domain that they are in
#   launches: what a Machine without a Node says, and the failure that we see in it
provider: AWS
kind: AWSMachine
domains: [us-east-1a, us-east-1b, us-east-1c]
pins:
  - {spec: {instanceType: m6i.large, subnet: {}, networkInterfaces: []}}
  - {spec: {subnet: {id: subnet-0a1}}, field: spec.subnet.id}
  - {spec: {subnet: {filters: [{name: "tag:role", values: [worker]}]}}}
  - {spec: {subnet: {filters: [{name: "tag:Name", values: ["*-private-*"]}]}}}
  - {spec: {subnet: {filters: [{name: "tag:Name", values: [private-1a]}]}}, field: spec.subnet.filters}
  - {spec: {subnet: {filters: [{name: subnet-id, values: [subnet-1, subnet-2, subnet-3]}]}}}
  - {spec: {subnet: {filters: [{name: availability-zone, values: [us-east-1a, us-east-1b, us-east-1c]}]}}}
  - {spec: {subnet: {filters: [{name: availability-zone, values: [us-east-1a, us-east-1b]}]}}, field: spec.subnet.filters}
  - spec: {subnet: {filters: [{name: vpc-id, values: [vpc-1]}, {name: availability-zone-id, values: [use1-az4]}]}}
    field: spec.subnet.filters
  - {spec: {capacityReservationId: cr-1}, field: spec.capacityReservationId}
  - {spec: {hostID: h-1}, field: spec.hostID}
  - {spec: {tenancy: host, dynamicHostAllocation: {tags: {team: a}}}}
  - {spec: {networkInterfaces: [eni-1]}, field: spec.networkInterfaces}
  - {spec: {placementGroupName: hpc}, field: spec.placementGroupName}
  - {spec: {placementGroupName: kafka, placementGroupPartition: 2}}
running:
  - {machine: {spec: {providerID: "aws:///us-east-1b/i-0abc"}}, zone: us-east-1b}
  - {machine: {spec: {providerID: "aws:////i-0abc"}}}
  - {machine: {spec: {providerID: "aws:////i-0abc"}}, labels: {zone: us-east-1c}, zone: us-east-1c}
  - {machine: {spec: {providerID: "aws:///us-east-1b/i-0abc"}}, labels: {zone: us-east-1c}, zone: us-east-1b}
launches:
  - {condition: {reason: InstanceProvisionFailed, message: 0 of 2 completed}, seen: InstanceProvisionFailed}
  - {condition: {reason: InstanceProvisionStarted}}
  - {condition: {reason: WaitingForBootstrapData}}
---
provider: Azure
kind: AzureMachine
domains: ["1", "2", "3"]
pins:
  - {spec: {subnetName: nodes, networkInterfaces: [{subnetName: nodes}]}}
  - {spec: {failureDomain: "2"}, field: spec.failureDomain}
  - {spec: {capacityReservationGroupID: /subscriptions/s/group}, field: spec.capacityReservationGroupID}
  - {spec: {virtualMachineScaleSetID: /subscriptions/s/set}, field: spec.virtualMachineScaleSetID}
running:
  - {machine: {spec: {providerID: "azure:///subscriptions/s/vm"}}, labels: {zone: eastus2-1, region: eastus2}, zone: "1"}
  - {machine: {spec: {providerID: "azure:///subscriptions/s/vm"}}, labels: {zone: "1", region: eastus2}}
launches:
  - {condition: {reason: Failed, message: virtualmachine failed to create or update}, seen: Failed}
  - {condition: {reason: Creating}}
  - {failureReason: CreateError, seen: failureReason}
---
provider: Google Cloud
kind: GCPMachine
domains: [europe-west1-b, europe-west1-c, europe-west1-d]
pins:
  - {spec: {subnet: nodes}}
running:
  - {machine: {spec: {providerID: "gce://shop/europe-west1-c/prod-md-x7k2p"}}, zone: europe-west1-c}
launches:
  - {condition: {reason: NotReady, message: GCPMachine status.initialization.provisioned is false}}
  - {failureReason: UpdateError, seen: failureReason}
---
provider: vSphere
kind: VSphereMachine
domains: [hall-1, hall-2, hall-3]
pins:
  - {spec: {datacenter: dc, datastore: ssd, resourcePool: pool, network: {devices: [{networkName: vm}]}}}
running:
  - {machine: {spec: {providerID: "vsphere://4210-ab"}}, labels: {zone: hall-2}, zone: hall-2}
  - {machine: {spec: {providerID: "vsphere://4210-ab"}}, labels: {zone: a-tag-of-another-name}}
launches:
  - {condition: {reason: CloningFailed}, seen: CloningFailed}
  - {condition: {reason: PoweringOnFailed}, seen: PoweringOnFailed}
  - {condition: {reason: TaskFailure}, seen: TaskFailure}
  - {condition: {reason: NotReady, message: "* VirtualMachineProvisioned: TaskFailed"}, seen: TaskFailed}
  - {condition: {reason: NotReady, message: "* VirtualMachineProvisioned: WaitingForClone"}}
---
provider: vSphere supervisor
kind: VSphereMachine
domains: [zone-1, zone-2, zone-3]
pins:
  - {spec: {className: best-effort-small, storageClass: zonal}}
running:
  - {machine: {spec: {providerID: "vsphere://4210-ab"}, status: {failureDomain: zone-3}}, zone: zone-3}
launches:
  - {condition: {reason: NotReady, message: "* VirtualMachineProvisioned: Provisioning"}}
---
provider: OpenStack
kind: OpenStackMachine
domains: [az1, az2, az3]
pins:
  - {spec: {rootVolume: {sizeGiB: 50, availabilityZone: {from: Machine}}}}
  - {spec: {rootVolume: {availabilityZone: {name: az1}}}, field: spec.rootVolume.availabilityZone.name}
  - spec: {additionalBlockDevices: [{name: scratch}, {storage: {volume: {availabilityZone: {name: az1}}}}]}
    field: spec.additionalBlockDevices
  - {spec: {serverGroup: {filter: {name: close}}}, field: spec.serverGroup}
running:
  - {machine: {spec: {providerID: "openstack:///9f1c"}}, labels: {zone: az2}, zone: az2}
  - {machine: {spec: {providerID: "openstack://RegionOne/9f1c"}}}
launches:
  - {condition: {reason: InstanceCreateFailed}, seen: InstanceCreateFailed}
  - {condition: {reason: InstanceStateError}, seen: InstanceStateError}
  - {condition: {reason: InstanceNotReady}}
---
provider: Nutanix
kind: NutanixMachine
domains: [fd-1, fd-2, fd-3]
pins:
  - {spec: {vcpuSockets: 2}}
  - {spec: {cluster: {type: name, name: pe}, subnet: [{type: name, name: vlan}]}, field: spec.subnet}
running:
  - {machine: {spec: {providerID: "nutanix://77e0"}}}
launches:
  - {failureReason: CreateError, seen: failureReason}
---
provider: CloudStack
kind: CloudStackMachine
domains: [zone-a, zone-b, zone-c]
pins:
  - {spec: {offering: {name: large}}}
  - {spec: {failureDomainName: zone-b}, field: spec.failureDomainName}
running:
  - {machine: {spec: {providerID: "cloudstack:///51aa"}}, labels: {zone: zone-b}, zone: zone-b}
launches:
  - {condition: {reason: NotReady, message: CloudStackMachine status.initialization.provisioned is false}}
---
provider: Hetzner Cloud
kind: HCloudMachine
domains: [fsn1, hel1, nbg1]
pins:
  - {spec: {type: cpx31, placementGroupName: spread}}
running:
  - {machine: {spec: {providerID: "hcloud://4711"}}, labels: {zone: fsn1-dc14, region: fsn1}, zone: fsn1}
launches:
  - {condition: {reason: ServerCreateFailedReason}, seen: ServerCreateFailedReason}
  - {condition: {reason: ServerCreateFailedIrrecoverableError}, seen: ServerCreateFailedIrrecoverableError}
  - {condition: {reason: ServerStarting}}
---
provider: Hetzner bare metal
kind: HetznerBareMetalMachine
domains: [fsn1, hel1, nbg1]
pins:
  - {spec: {installImage: {image: {name: ubuntu}}}, field: ignores failure domains}
---
provider: Metal3
kind: Metal3Machine
domains: [rack-1, rack-2, rack-3]
pins:
  - {spec: {hostSelector: {matchLabels: {}}}}
  - {spec: {hostSelector: {matchLabels: {rack: one}}}, field: spec.hostSelector}
running:
  - {machine: {spec: {providerID: "metal3://metal/host-4/prod-md-x7k2p"}}}
launches:
  # It would have taken a host of any domain, so no domain is to blame.
  - {condition: {reason: AssociateBMHFailed}}
---
provider: OCI
kind: OCIMachine
domains: ["1", "2", "3"]
pins:
  - {spec: {subnetName: workers}}
  - {spec: {capacityReservationId: ocid1.r}, field: spec.capacityReservationId}
  - {spec: {dedicatedVmHostId: ocid1.h}, field: spec.dedicatedVmHostId}
  - {spec: {computeClusterId: ocid1.c}, field: spec.computeClusterId}
running:
  # In a region with one availability domain, 1 to 3 are its fault domains, and every Node has this label.
  - {machine: {spec: {providerID: "oci://ocid1.instance"}}, labels: {zone: EU-ZURICH-1-AD-1}}
launches:
  - {condition: {reason: InstanceProvisionFailed}, seen: InstanceProvisionFailed}
---
provider: any other
kind: ExampleMachine
domains: [a, b, c]
pins:
  - {spec: {size: large}}
  - {spec: {subnet: zonal}, field: spec.subnet}
  - {spec: {failureDomain: a}, field: spec.failureDomain}
running:
  - {machine: {spec: {providerID: "example://b/1"}}}
launches:
  - {condition: {status: Unknown, reason: Failed}}
