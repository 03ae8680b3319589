# What each level forbids, from kubernetes/pod-security-admission. A path starts at a pod's spec or
# at a container, and runs through lists. Any value is forbidden, but for those in `may`. With `not`,
# only that one is. `since` is the first minor version of the policy that has the row.
baseline:
  - {path: hostNetwork}
  - {path: hostPID}
  - {path: hostIPC}
  - {path: volumes.hostPath}
  - {path: ports.hostPort}
  - {path: securityContext.privileged, not: true}
  - {path: securityContext.windowsOptions.hostProcess, not: true}
  - {path: securityContext.procMount, may: [Default], unless-own-users: true}
  - {path: securityContext.seccompProfile.type, not: Unconfined, since: 19}
  - {path: securityContext.appArmorProfile.type, not: Unconfined}
  - {path: securityContext.seLinuxOptions.user}
  - {path: securityContext.seLinuxOptions.role}
  - path: securityContext.seLinuxOptions.type
    may: [container_t, container_init_t, container_kvm_t, container_engine_t]
  - path: securityContext.capabilities.add
    may: [AUDIT_WRITE, CHOWN, DAC_OVERRIDE, FOWNER, FSETID, KILL, MKNOD, NET_BIND_SERVICE, SETFCAP,
          SETGID, SETPCAP, SETUID, SYS_CHROOT]
  - path: securityContext.sysctls.name
    may: [kernel.shm_rmid_forced, net.ipv4.ip_local_port_range, net.ipv4.tcp_syncookies,
          net.ipv4.ping_group_range, net.ipv4.ip_unprivileged_port_start,
          net.ipv4.ip_local_reserved_ports, net.ipv4.tcp_keepalive_time, net.ipv4.tcp_fin_timeout,
          net.ipv4.tcp_keepalive_intvl, net.ipv4.tcp_keepalive_probes, net.ipv4.tcp_rmem,
          net.ipv4.tcp_wmem, net.ipv4.tcp_slow_start_after_idle, net.ipv4.tcp_notsent_lowat]
  - {path: livenessProbe.httpGet.host, since: 34}
  - {path: livenessProbe.tcpSocket.host, since: 34}
  - {path: readinessProbe.httpGet.host, since: 34}
  - {path: readinessProbe.tcpSocket.host, since: 34}
  - {path: startupProbe.httpGet.host, since: 34}
  - {path: startupProbe.tcpSocket.host, since: 34}
  - {path: lifecycle.postStart.httpGet.host, since: 34}
  - {path: lifecycle.preStop.httpGet.host, since: 34}
restricted:
  - {path: securityContext.allowPrivilegeEscalation, not: true, since: 8}
  - {path: securityContext.runAsNonRoot, not: false, unless-own-users: true}
  - {path: securityContext.runAsUser, not: 0, since: 23, unless-own-users: true}
  - {path: securityContext.capabilities.add, may: [NET_BIND_SERVICE], since: 22}
# The sorts of volume that `restricted` allows.
volumes: [configMap, csi, downwardAPI, emptyDir, ephemeral, image, persistentVolumeClaim, projected, secret]
