{{- $sqlite := eq .Values.database "sqlite" }}
{{- if and $sqlite (gt (int .Values.replicas) 1) }}
{{- fail "SQLite serves one replica: set database to postgresql for more" }}
{{- end }}
{{- if not (or $sqlite .Values.credentialsSecret) }}
{{- fail "set credentialsSecret: with PostgreSQL there is no volume on which the set-up page could keep the App's key" }}
{{- end }}
{{- $own := dict "WEDGEWATCH_DATA_DIR" "/var/lib/wedgewatch" "WEDGEWATCH_HOST" "0.0.0.0" "WEDGEWATCH_PORT" "8080" "WEDGEWATCH_METRICS_PORT" "9090" }}
{{- range append (keys $own) "WEDGEWATCH_DATABASE_URL" }}
{{- if hasKey $.Values.env . }}
{{- fail (print "remove env." . ": the chart sets it") }}
{{- end }}
{{- end }}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "wedgewatch.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  strategy:
    {{- if $sqlite }}
    # A new pod could not mount the volume while the old one has it.
    type: Recreate
    {{- else }}
    type: RollingUpdate
    # Left to their defaults, these two would outlive a switch to Recreate and get it refused.
    rollingUpdate:
      maxSurge: 1
      maxUnavailable: 0
    {{- end }}
  selector:
    matchLabels:
      {{- include "wedgewatch.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "wedgewatch.selector" . | fromYaml) .Values.podLabels | toYaml | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      # A Service named wedgewatch would set WEDGEWATCH_PORT to its own address.
      enableServiceLinks: false
      # Running reviews get a minute to finish.
      terminationGracePeriodSeconds: 90
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      {{- with .Values.image.pullSecrets }}
      imagePullSecrets:
        {{- range . }}
        - name: {{ quote . }}
        {{- end }}
      {{- end }}
      {{- range $key := list "nodeSelector" "tolerations" "affinity" }}
      {{- with get $.Values $key }}
      {{ $key }}:
        {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- end }}
      containers:
        - name: wedgewatch
          {{- $repository := required "set image.repository to where you pushed the build of deploy/Dockerfile" .Values.image.repository }}
          image: {{ print $repository ":" (.Values.image.tag | default .Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .Values.image.pullPolicy }}
          {{- with .Values.credentialsSecret }}
          envFrom:
            - secretRef:
                name: {{ quote . }}
          {{- end }}
          env:
            {{- range $name, $value := merge $own .Values.env }}
            - name: {{ quote $name }}
              {{- /* toString would spell a million as 1e+06. */}}
              value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
            {{- end }}
            {{- if not $sqlite }}
            - name: WEDGEWATCH_DATABASE_URL
              valueFrom:
                secretKeyRef:
                  name: {{ required "set postgresql.urlSecret to the Secret that holds the database's address" .Values.postgresql.urlSecret | quote }}
                  key: {{ quote .Values.postgresql.urlKey }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8080
            - name: metrics
              containerPort: 9090
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            timeoutSeconds: 5
            failureThreshold: 90
          # A restart does not mend the database, so only readiness asks about it.
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 5
            timeoutSeconds: 5
          lifecycle:
            # Webhooks keep coming until every proxy has heard that the pod is going.
            preStop:
              exec:
                command: [sleep, "5"]
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /var/lib/wedgewatch
            - name: tmp
              mountPath: /tmp
            {{- with .Values.extraVolumeMounts }}
            {{- toYaml . | nindent 12 }}
            {{- end }}
      volumes:
        - name: data
          {{- if $sqlite }}
          persistentVolumeClaim:
            claimName: {{ .Values.sqlite.existingClaim | default (include "wedgewatch.name" .) | quote }}
          {{- else }}
          emptyDir: {}
          {{- end }}
        - name: tmp
          emptyDir: {}
        {{- with .Values.extraVolumes }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
