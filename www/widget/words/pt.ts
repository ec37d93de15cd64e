import type { Words } from "./words";

export const pt: Words = {
  controls: {
    start: "Iniciar",
    stop: "Parar",
    retry: "Tentar novamente",
    "try-now": "Tentar agora",
    intensity: "Intensidade",
    battery: "Pausar ao usar a bateria",
  },
  states: {
    idle: "Nada é executado até você pressionar “#”.",
    starting: "Iniciando.",
    checking: "Verificando este dispositivo.",
    waiting: "Aguardando o servidor.",
    paused: "Em pausa.",
    finishing: "Concluindo o trabalho em andamento.",
    stopped: "Parado.",
  },
  reasons: {
    "on-battery": "Em pausa ao usar a bateria. Conecte o carregador para continuar.",
    "tab-hidden": "Em pausa enquanto esta aba estiver oculta.",
    unreachable: "Não foi possível contatar o servidor.",
    busy: "O servidor está ocupado ou reiniciando.",
    "wrong-address": "Nenhum servidor Lendwatt responde neste endereço.",
    refused:
      "O servidor recusou a solicitação. O proprietário do site pode verificar o endereço e as configurações.",
    banned: "O organizador do servidor baniu o nome ao qual este trabalho é creditado.",
    "no-work": "O servidor não tem trabalho no momento.",
    "search-finished": "A busca deste servidor terminou.",
    "no-gpu": "Este navegador não oferece uma GPU utilizável. O proprietário do site pode escolher a CPU.",
  },
  retrying: "Uma nova tentativa será feita em breve.",
  unsent: {
    one: "Falta enviar # resultado.",
    other: "Falta enviar # resultados.",
  },
  errors: {
    site: "Este quadro não está configurado corretamente. O proprietário do site pode corrigir isso.",
    browser:
      "Este navegador não consegue fazer o trabalho. Use uma versão atual do Chrome, Edge, Firefox ou Safari.",
    other: "Um erro interrompeu o trabalho.",
  },
};
