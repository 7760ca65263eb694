openapi: 3.1.0
info:
  title: Likeness
  version: 0.1.0
  license: { name: MIT, identifier: MIT }
  description: |
    docs/http.md is the guide. `x-needs` names the key that a route takes. Any field may come in the
    query, in a multipart form or in a JSON object, and a lone `photo` may be the whole body.
security: [{ bearer: [] }, { header: [] }]

paths:
  /healthz:
    get:
      operationId: health
      summary: Whether the server answers
      x-needs: nothing
      security: []
      responses:
        "200":
          description: It does
          content:
            application/json:
              schema: { type: object, required: [status], properties: { status: { const: ok } } }
        default: &error { $ref: "#/components/responses/Error" }
  /metrics:
    get:
      operationId: metrics
      summary: Figures for Prometheus
      x-needs: recognise
      responses:
        "200": { description: Its text format, content: { text/plain: {} } }
        default: *error
  /v1/openapi.yaml:
    get:
      operationId: describe
      summary: This file
      x-needs: recognise
      responses:
        "200": { description: This file, content: { application/yaml: {} } }
        default: *error
  /v1/status:
    get:
      operationId: status
      summary: The model, and the error rates in force
      x-needs: recognise
      responses:
        "200": { $ref: "#/components/responses/Status" }
        default: *error
  /v1/session:
    post:
      operationId: signIn
      summary: Swap the secret of a sign-in link for a key, once
      x-needs: link
      responses:
        "201": &session { $ref: "#/components/responses/Session" }
        default: *error
    get:
      operationId: session
      summary: The caller's own key
      x-needs: recognise
      responses: { "200": *session, default: *error }
    delete:
      operationId: signOut
      summary: Revoke the caller's key, if it came from a link
      x-needs: recognise
      responses:
        "200":
          description: Whether it was revoked
          content:
            application/json:
              schema: { type: object, required: [revoked], properties: { revoked: { type: boolean } } }
        default: *error

  /v1/detect:
    post:
      operationId: detect
      summary: Find the faces, and say how fit each is to enrol
      x-needs: recognise
      parameters:
        - &mainFace
          name: main_face
          in: query
          description: Only the face that leads in size and nearness to the centre; faster
          schema: { type: boolean, default: false }
        - { name: crops, in: query, description: Needs an admin key, schema: { type: boolean, default: false } }
      requestBody: &photo { $ref: "#/components/requestBodies/Photo" }
      responses:
        "200": &detection { $ref: "#/components/responses/Detection" }
        default: *error
  /v1/liveness:
    post:
      operationId: liveness
      summary: The same, and whether each face is live
      x-needs: recognise
      parameters: [*mainFace]
      requestBody: *photo
      responses: { "200": *detection, default: *error }
  /v1/embed:
    post:
      operationId: embed
      summary: Each face's embedding
      x-needs: admin
      parameters: [*mainFace]
      requestBody: *photo
      responses:
        "200": { $ref: "#/components/responses/Embeddings" }
        default: *error
  /v1/identify:
    post:
      operationId: identify
      summary: Name each face, or call it unknown
      x-needs: recognise
      parameters:
        - *mainFace
        - &liveness { name: liveness, in: query, description: Refuse a print or a screen, schema: { type: boolean, default: false } }
      requestBody: *photo
      responses:
        "200": { $ref: "#/components/responses/Identifications" }
        default: *error
  /v1/verify:
    post:
      operationId: verify
      summary: Hold a photo against a `reference` photo, or against an enrolled `person`
      x-needs: recognise
      parameters:
        - { name: person, in: query, description: "A name, id or staff id", schema: { type: string } }
        - &face { name: face, in: query, description: "From 1, as in detect; 0 is the main face", schema: { type: integer, default: 0 } }
        - { name: reference_face, in: query, schema: { type: integer, default: 0 } }
        - *liveness
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [photo]
              properties:
                photo: &file { type: string, contentMediaType: image/*, format: binary }
                reference: *file
          application/json:
            schema:
              type: object
              required: [photo]
              properties:
                photo: &base64 { type: string, contentEncoding: base64 }
                reference: *base64
      responses:
        "200": { $ref: "#/components/responses/Verification" }
        default: *error
  /v1/claims:
    post:
      operationId: claim
      summary: Whether a photo shows a badge's holder, and they may enter. It opens nothing
      x-needs: recognise
      parameters:
        - { name: badge, in: query, required: true, schema: { type: string } }
        - { name: door, in: query, description: By default the key's own, schema: { type: string } }
        - { name: liveness, in: query, schema: { type: boolean, default: true } }
        - *face
      requestBody: *photo
      responses:
        "200": { $ref: "#/components/responses/Claim" }
        default: *error

  /v1/people:
    get:
      operationId: listPeople
      summary: People, by name
      x-needs: admin
      parameters:
        - { name: search, in: query, description: "Part of a name, staff id or badge", schema: { type: string } }
        - { name: offset, in: query, schema: { type: integer, default: 0 } }
        - &limit { name: limit, in: query, schema: { type: integer, default: 100, maximum: 1000 } }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [people, total]
                properties:
                  people: { type: array, items: { $ref: "#/components/schemas/Person" } }
                  total: { type: integer }
        default: *error
    post:
      operationId: enrol
      summary: Enrol all the photos under a new or known name, or none; or add someone with only a badge
      x-needs: admin
      parameters:
        - { name: name, in: query, required: true, schema: { type: string } }
        - { name: badge, in: query, description: In place of photos, schema: { type: string } }
        - &faces { name: face, in: query, description: "A number for each photo, as in 2,1", schema: { type: string } }
        - &force
          name: force
          in: query
          description: Take a photo that is poor, unlike the person, or like someone else
          schema: { type: boolean, default: false }
      requestBody: &photos
        content:
          multipart/form-data:
            schema: { type: object, properties: { photo: { type: array, maxItems: 20, items: *file } } }
          application/json:
            schema: { type: object, properties: { photo: { type: array, maxItems: 20, items: *base64 } } }
      responses:
        "200": &person { $ref: "#/components/responses/Person" }
        "201": *person
        default: *error
  /v1/people/{who}:
    parameters:
      - &who { name: who, in: path, required: true, description: "An id, name or staff id", schema: { type: string } }
    get:
      operationId: showPerson
      summary: A person, with their samples
      x-needs: admin
      responses: { "200": *person, default: *error }
    patch:
      operationId: changePerson
      summary: Change all the fields that are given, or none
      x-needs: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                name: { type: string }
                suspended: { type: boolean }
                badge: { type: string, description: "`none` clears it" }
                valid_until: { type: string, description: "The last day, as 2030-01-31, or `none`" }
                doors: { type: array, minItems: 1, items: { type: string }, description: "`all` lifts the limit" }
                mode: &mode { $ref: "#/components/schemas/Mode" }
      responses: { "200": *person, default: *error }
    delete:
      operationId: removePerson
      summary: Erase a person
      x-needs: admin
      responses: { "200": *person, default: *error }
  /v1/people/{who}/samples:
    post:
      operationId: addSamples
      summary: Enrol more photos of someone who is there
      x-needs: admin
      parameters: [*who, *faces, *force]
      requestBody: *photos
      responses: { "200": *person, "201": *person, default: *error }
  /v1/samples/{id}:
    parameters: [{ name: id, in: path, required: true, schema: { type: string } }]
    get:
      operationId: sampleCrop
      summary: A sample's crop
      x-needs: admin
      responses:
        "200": &jpeg { description: A JPEG, content: { image/jpeg: {} } }
        default: *error
    delete:
      operationId: removeSample
      summary: Erase a sample; its person stays
      x-needs: admin
      responses: { "200": *person, default: *error }

  /v1/events:
    get:
      operationId: listEvents
      summary: The newest decisions that fit, oldest first
      x-needs: admin
      parameters:
        - &byPerson { name: person, in: query, description: Also those that may have been them, schema: { type: string } }
        - &byDoor { name: door, in: query, schema: { type: string } }
        - &byDecision { name: decision, in: query, schema: { enum: [granted, denied] } }
        - &byReason { name: reason, in: query, schema: { $ref: "#/components/schemas/Reason" } }
        - &since { name: since, in: query, description: "ISO 8601, a day, or an age such as 7d", schema: { type: string } }
        - &until { name: until, in: query, schema: { type: string } }
        - &after { name: after, in: query, description: Only higher numbers, schema: { type: integer, format: int64 } }
        - &before { name: before, in: query, description: Only lower numbers, schema: { type: integer, format: int64 } }
        - *limit
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [events]
                properties: { events: { type: array, items: { $ref: "#/components/schemas/Event" } } }
        default: *error
  /v1/events.csv:
    get:
      operationId: exportEvents
      summary: All that fit, safe to open in a spreadsheet
      x-needs: admin
      parameters: [*byPerson, *byDoor, *byDecision, *byReason, *since, *until, *after, *before]
      responses:
        "200": { description: As `likeness events --csv`, content: { text/csv: {} } }
        default: *error
  /v1/events/stream:
    get:
      operationId: followEvents
      summary: Each decision from now on, or from Last-Event-ID
      x-needs: admin
      responses:
        "200": &stream { description: Server-sent events whose data is an Event, content: { text/event-stream: {} } }
        default: *error
  /v1/events/{number}/crop:
    get:
      operationId: eventCrop
      summary: A refused face, where the door keeps them
      x-needs: admin
      parameters: [{ name: number, in: path, required: true, schema: { type: integer, format: int64 } }]
      responses: { "200": *jpeg, default: *error }
  /v1/audit:
    get:
      operationId: listChanges
      summary: The newest changes to the gallery, oldest first
      x-needs: admin
      parameters: [*before, *limit]
      responses:
        "200": { $ref: "#/components/responses/Changes" }
        default: *error

  /v1/doors:
    get:
      operationId: listDoors
      summary: This server's doors; for a recognise key, only its own
      x-needs: recognise
      responses:
        "200": { $ref: "#/components/responses/Doors" }
        default: *error
  /v1/doors/{door}/stream:
    get:
      operationId: followDoor
      summary: One door's decisions from now on
      x-needs: door_or_admin
      parameters: &door [{ name: door, in: path, required: true, schema: { type: string } }]
      responses: { "200": *stream, default: *error }
  /v1/doors/{door}/view:
    get:
      operationId: viewDoor
      summary: What the door's camera sees now
      x-needs: door_or_admin
      parameters: *door
      responses: { "200": *jpeg, default: *error }
  /v1/doors/{door}/frames:
    post:
      operationId: showFrame
      summary: The next frame of a door that has no camera of its own; send about ten a second
      x-needs: door
      parameters: *door
      requestBody: *photo
      responses:
        "202": &taken
          description: Taken. Any decision comes on the door's stream
          content: { application/json: { schema: { type: object, maxProperties: 0 } } }
        default: *error
  /v1/doors/{door}/badge:
    post:
      operationId: presentBadge
      summary: Show the door a badge
      x-needs: door
      parameters: *door
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [badge], properties: { badge: { type: string } } }
      responses: { "202": *taken, default: *error }
  /v1/doors/{door}/open:
    post:
      operationId: openDoor
      summary: Log a manual opening, and tell the door's outputs
      x-needs: admin
      parameters: *door
      responses:
        "200":
          description: The event
          content: { application/json: { schema: { $ref: "#/components/schemas/Event" } } }
        default: *error
  /v1/doors/{door}/link:
    post:
      operationId: linkKiosk
      summary: Make a sign-in link's secret, for a key that is bound to the door
      x-needs: admin
      parameters: *door
      responses:
        "201":
          description: Open the page at /#link=LINK
          content:
            application/json:
              schema: { type: object, required: [name, link], properties: { name: { type: string }, link: { type: string } } }
        default: *error

components:
  securitySchemes:
    bearer: { type: http, scheme: bearer }
    header: { type: apiKey, in: header, name: X-Api-Key }

  requestBodies:
    Photo:
      required: true
      content:
        image/*: {}
        multipart/form-data:
          schema: { type: object, required: [photo], properties: { photo: *file } }
        application/json:
          schema: { type: object, required: [photo], properties: { photo: *base64 } }

  schemas:
    Mode: { enum: [face, badge+face, badge] }
    Reason: { enum: [match, unknown, ambiguous, spoof, poor_image, not_allowed, manual] }
    Box:
      description: x, y, width and height in the upright photo
      type: array
      items: { type: integer }
      minItems: 4
      maxItems: 4
    Threshold:
      type: object
      required: [threshold, false_accept_rate, extrapolated]
      properties:
        threshold: { type: number }
        false_accept_rate: { type: number }
        extrapolated: { type: boolean }
    Judgement:
      description: For a refusal, a recognise key gets null for `score` and `liveness`
      type: object
      required: [reason]
      properties:
        reason: { $ref: "#/components/schemas/Reason" }
        score: &numberOrNull { type: [number, "null"] }
        threshold: *numberOrNull
        false_accept_rate: { type: number }
        extrapolated: { type: boolean }
        model: { type: string }
        live: { type: boolean }
        liveness: *numberOrNull
    Barred:
      description: Why the person who matched may not enter
      enum: [suspended, expired, null]
    Person:
      type: object
      required: [id, person, samples]
      additionalProperties: false
      properties:
        id: { type: string }
        person: { type: string, description: The name }
        samples: { type: integer }
        staff_id: { type: string }
        badge: { type: string }
        suspended: { const: true }
        valid_until: { type: string }
        doors: { type: array, items: { type: string } }
        mode: *mode
        added: { type: integer, description: Of an enrolment; a photo that they had does not count }
        sample_ids: { type: array, items: { type: string }, description: Of an enrolment }
        enrolments:
          type: array
          items:
            type: object
            required: [id, enrolled_at, forced]
            additionalProperties: false
            properties: { id: { type: string }, enrolled_at: { type: string }, forced: { type: boolean } }
    Event:
      description: docs/gate.md explains the fields
      type: object
      required: [time, decision, person, reason, detail, door, mode, score, id, event]
      additionalProperties: false
      properties:
        number: { type: integer, format: int64 }
        event: { type: string }
        time: { type: string }
        door: { type: string }
        mode: *mode
        decision: { enum: [granted, denied] }
        reason: { $ref: "#/components/schemas/Reason" }
        detail: &textOrNull { type: [string, "null"] }
        person: *textOrNull
        id: *textOrNull
        candidate: *textOrNull
        candidate_id: *textOrNull
        frame: { type: [integer, "null"] }
        score: *numberOrNull
        threshold: *numberOrNull
        false_accept_rate: *numberOrNull
        quality: *numberOrNull
        liveness: *numberOrNull
        has_crop: { type: boolean }

  responses:
    Error:
      description: A 429 or a 503 carries Retry-After
      content:
        application/json:
          schema:
            type: object
            required: [error]
            additionalProperties: false
            properties:
              error:
                type: object
                required: [code, message]
                properties: { code: { type: string }, message: { type: string } }
    Person:
      description: The person
      content: { application/json: { schema: { $ref: "#/components/schemas/Person" } } }
    Session:
      description: The key's rights; for a link, also the new key
      content:
        application/json:
          schema:
            type: object
            required: [name, role, door]
            additionalProperties: false
            properties:
              name: { type: string }
              role: { enum: [admin, recognise] }
              door: *textOrNull
              key: { type: string }
    Status:
      description: The server's state
      content:
        application/json:
          schema:
            type: object
            required: [version, model, liveness, calibrated_to_site, identify, verify]
            additionalProperties: false
            properties:
              version: { type: string }
              model: { type: string }
              liveness: { type: boolean, description: Whether the model can check it }
              calibrated_to_site: { type: boolean }
              identify: { $ref: "#/components/schemas/Threshold" }
              verify: { $ref: "#/components/schemas/Threshold" }
    Detection:
      description: The upright photo's size, and its faces, largest first
      content:
        application/json:
          schema:
            type: object
            required: [width, height, faces]
            additionalProperties: false
            properties:
              width: { type: integer }
              height: { type: integer }
              faces:
                type: array
                items:
                  type: object
                  required: [box, landmarks, confidence, flaw]
                  additionalProperties: false
                  properties:
                    box: &box { $ref: "#/components/schemas/Box" }
                    contested: &contested { const: true, description: A main face that is not clearly ahead }
                    landmarks: { type: array, items: { type: array, items: { type: number } } }
                    confidence: { type: number }
                    flaw: { enum: [too_small, cut_off, badly_lit, side_on, blurred, unclear, null] }
                    crop: *base64
                    live: { type: boolean }
                    liveness: *numberOrNull
    Embeddings:
      description: Embeddings compare only under one digest
      content:
        application/json:
          schema:
            type: object
            required: [model, digest, faces]
            additionalProperties: false
            properties:
              model: { type: string }
              digest: { type: string }
              faces:
                type: array
                items:
                  type: object
                  required: [box, embedding]
                  additionalProperties: false
                  properties: { box: *box, contested: *contested, embedding: { type: array, items: { type: number } } }
    Identifications:
      description: The faces, largest first
      content:
        application/json:
          schema:
            type: object
            required: [faces]
            additionalProperties: false
            properties:
              faces:
                type: array
                items:
                  type: object
                  allOf: &judgement [{ $ref: "#/components/schemas/Judgement" }]
                  required: [box, person, id, score, threshold, false_accept_rate, barred]
                  unevaluatedProperties: false
                  properties:
                    box: *box
                    contested: *contested
                    person: *textOrNull
                    id: *textOrNull
                    barred: &barred { $ref: "#/components/schemas/Barred" }
    Verification:
      description: The result
      content:
        application/json:
          schema:
            type: object
            allOf: *judgement
            required: [match, score, threshold, false_accept_rate]
            unevaluatedProperties: false
            properties: { match: { type: boolean }, barred: *barred }
    Claim:
      description: The decision. The person is named only if the face matched
      content:
        application/json:
          schema:
            type: object
            allOf: *judgement
            required: [decision, detail, person, id]
            unevaluatedProperties: false
            properties:
              decision: { enum: [granted, denied] }
              detail: { enum: [unknown_badge, no_photo, suspended, expired, wrong_door, null] }
              person: *textOrNull
              id: *textOrNull
    Changes:
      description: docs/gallery.md lists the actions
      content:
        application/json:
          schema:
            type: object
            required: [changes]
            properties:
              changes:
                type: array
                items:
                  type: object
                  required: [number, time, author, action, detail, person, id]
                  additionalProperties: false
                  properties:
                    number: { type: integer }
                    time: { type: string }
                    author: { type: string }
                    action: { type: string }
                    detail: *textOrNull
                    person: *textOrNull
                    id: *textOrNull
    Doors:
      description: The doors
      content:
        application/json:
          schema:
            type: object
            required: [doors]
            properties:
              doors:
                type: array
                items:
                  type: object
                  required: [door, mode, camera, camera_up, liveness, has_outputs]
                  additionalProperties: false
                  properties:
                    door: { type: string }
                    mode: *mode
                    camera: { enum: [server, remote, none] }
                    camera_up: { type: boolean }
                    liveness: { type: boolean }
                    has_outputs: { type: boolean }
