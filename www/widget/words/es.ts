import type { Words } from "./words";

export const es: Words = {
  controls: {
    start: "Iniciar",
    stop: "Detener",
    retry: "Reintentar",
    "try-now": "Intentar ahora",
    intensity: "Intensidad",
    battery: "Pausar al usar la batería",
  },
  states: {
    idle: "No se ejecuta nada hasta que pulse «#».",
    starting: "Iniciando.",
    checking: "Comprobando este dispositivo.",
    waiting: "Esperando al servidor.",
    paused: "En pausa.",
    finishing: "Terminando el trabajo en curso.",
    stopped: "Detenido.",
  },
  reasons: {
    "on-battery": "En pausa mientras se usa la batería. Conecte el cargador para continuar.",
    "tab-hidden": "En pausa mientras esta pestaña está oculta.",
    unreachable: "No se pudo conectar con el servidor.",
    busy: "El servidor está ocupado o se está reiniciando.",
    "wrong-address": "Ningún servidor de Lendwatt responde en esta dirección.",
    refused:
      "El servidor rechazó la solicitud. El propietario del sitio puede revisar la dirección y la configuración.",
    banned: "El organizador del servidor ha vetado el nombre al que se atribuye este trabajo.",
    "no-work": "El servidor no tiene trabajo en este momento.",
    "search-finished": "La búsqueda de este servidor ha terminado.",
    "no-gpu":
      "Este navegador no ofrece ninguna GPU utilizable. El propietario del sitio puede elegir la CPU en su lugar.",
  },
  retrying: "Se volverá a intentar en breve.",
  unsent: {
    one: "Queda # resultado por enviar.",
    other: "Quedan # resultados por enviar.",
  },
  errors: {
    site: "Este recuadro no está bien configurado. El propietario del sitio puede corregirlo.",
    browser:
      "Este navegador no puede hacer el trabajo. Use una versión actual de Chrome, Edge, Firefox o Safari.",
    other: "Un error ha detenido el trabajo.",
  },
};
