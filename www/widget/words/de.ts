import type { Words } from "./words";

export const de: Words = {
  controls: {
    start: "Starten",
    stop: "Stoppen",
    retry: "Erneut versuchen",
    "try-now": "Jetzt versuchen",
    intensity: "Intensität",
    battery: "Im Akkubetrieb pausieren",
  },
  states: {
    idle: "Nichts läuft, bis Sie „#“ drücken.",
    starting: "Wird gestartet.",
    checking: "Dieses Gerät wird geprüft.",
    waiting: "Warten auf den Server.",
    paused: "Pausiert.",
    finishing: "Die laufende Arbeit wird abgeschlossen.",
    stopped: "Gestoppt.",
  },
  reasons: {
    "on-battery": "Im Akkubetrieb pausiert. Schließen Sie das Netzteil an, um fortzufahren.",
    "tab-hidden": "Pausiert, solange dieser Tab verborgen ist.",
    unreachable: "Der Server ist nicht erreichbar.",
    busy: "Der Server ist ausgelastet oder startet neu.",
    "wrong-address": "Unter dieser Adresse antwortet kein Lendwatt-Server.",
    refused:
      "Der Server hat die Anfrage abgelehnt. Der Betreiber der Website kann Adresse und Einstellungen prüfen.",
    banned: "Der Betreiber des Servers hat den Namen gesperrt, dem diese Arbeit gutgeschrieben wird.",
    "no-work": "Der Server hat gerade keine Arbeit.",
    "search-finished": "Die Suche dieses Servers ist abgeschlossen.",
    "no-gpu":
      "Dieser Browser bietet keine nutzbare GPU. Der Betreiber der Website kann stattdessen die CPU wählen.",
  },
  retrying: "Gleich folgt ein neuer Versuch.",
  unsent: {
    one: "# Ergebnis muss noch gesendet werden.",
    other: "# Ergebnisse müssen noch gesendet werden.",
  },
  errors: {
    site: "Dieses Element ist nicht richtig eingerichtet. Der Betreiber der Website kann das beheben.",
    browser:
      "Dieser Browser kann die Arbeit nicht ausführen. Verwenden Sie eine aktuelle Version von Chrome, Edge, Firefox oder Safari.",
    other: "Ein Fehler hat die Arbeit beendet.",
  },
};
