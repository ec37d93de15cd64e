import type { Words } from "./words";

export const fr: Words = {
  controls: {
    start: "Démarrer",
    stop: "Arrêter",
    retry: "Réessayer",
    "try-now": "Essayer maintenant",
    intensity: "Intensité",
    battery: "Mettre en pause sur batterie",
  },
  states: {
    idle: "Rien ne s’exécute tant que vous n’appuyez pas sur « # ».",
    starting: "Démarrage.",
    checking: "Vérification de cet appareil.",
    waiting: "En attente du serveur.",
    paused: "En pause.",
    finishing: "Achèvement du travail en cours.",
    stopped: "Arrêté.",
  },
  reasons: {
    "on-battery": "En pause sur batterie. Branchez l’appareil pour continuer.",
    "tab-hidden": "En pause tant que cet onglet est masqué.",
    unreachable: "Le serveur est injoignable.",
    busy: "Le serveur est occupé ou redémarre.",
    "wrong-address": "Aucun serveur Lendwatt ne répond à cette adresse.",
    refused:
      "Le serveur a refusé la requête. Le propriétaire du site peut vérifier l’adresse et les réglages.",
    banned: "L’organisateur du serveur a banni le nom auquel ce travail est attribué.",
    "no-work": "Le serveur n’a pas de travail pour le moment.",
    "search-finished": "La recherche de ce serveur est terminée.",
    "no-gpu":
      "Ce navigateur ne propose aucun GPU utilisable. Le propriétaire du site peut choisir le CPU à la place.",
  },
  retrying: "Nouvelle tentative dans un instant.",
  unsent: {
    one: "Il reste # résultat à envoyer.",
    other: "Il reste # résultats à envoyer.",
  },
  errors: {
    site: "Cet encadré est mal configuré. Le propriétaire du site peut y remédier.",
    browser:
      "Ce navigateur ne peut pas effectuer ce travail. Utilisez une version récente de Chrome, Edge, Firefox ou Safari.",
    other: "Une erreur a interrompu le travail.",
  },
};
