/** What the widget says of mining. The translations are model-written. */

import type { Language } from "../widget/language";
import type { WorkloadWords } from "../widget/workload";

/** No site can replace the rest. */
interface QuantusWords extends WorkloadWords {
  warning: string;
  /** The payee follows it. */
  payee: string;
  practice: string;
  operatorOf(place: string): string;
  /** While the relay's own pool turns its shares down. */
  poolRefuses: string;
}

export const WORDS: Record<Language, QuantusWords> = {
  en: {
    title: "Mine Quantus",
    about:
      "Give this device’s spare compute, and the electricity it uses. It runs until you stop it or leave.",
    destination: "Shares go to",
    rate: "Hashes a second",
    work: "Total hashes",
    accepted: "Shares accepted",
    searching: "Mining.",
    warning: "This is cryptocurrency mining (Quantus).",
    payee: "You are not paid. Rewards go to: ",
    practice: "These are practice jobs, and no one is paid.",
    operatorOf: (place) => `the operator of ${place}`,
    poolRefuses: "The mining pool is rejecting this work, so it pays no one just now.",
  },
  de: {
    title: "Quantus schürfen",
    about:
      "Stellen Sie die freie Rechenleistung dieses Geräts und den Strom, den es dafür verbraucht, zur Verfügung. Das Mining läuft, bis Sie es stoppen oder die Seite verlassen.",
    destination: "Shares gehen an",
    rate: "Hashes pro Sekunde",
    work: "Hashes insgesamt",
    accepted: "Angenommene Shares",
    searching: "Das Mining läuft.",
    warning: "Dies ist Mining einer Kryptowährung (Quantus).",
    payee: "Sie werden nicht bezahlt. Die Erträge gehen an: ",
    practice: "Dies sind Übungsaufgaben, und niemand wird bezahlt.",
    operatorOf: (place) => `den Betreiber von ${place}`,
    poolRefuses: "Der Mining-Pool lehnt diese Arbeit ab, daher bringt sie derzeit niemandem etwas ein.",
  },
  fr: {
    title: "Miner du Quantus",
    about:
      "Donnez la puissance de calcul inutilisée de cet appareil, et l’électricité qu’il consomme. Le minage continue jusqu’à ce que vous l’arrêtiez ou quittiez la page.",
    destination: "Les parts sont envoyées à",
    rate: "Hachages par seconde",
    work: "Total des hachages",
    accepted: "Parts acceptées",
    searching: "Minage en cours.",
    warning: "Il s’agit de minage de cryptomonnaie (Quantus).",
    payee: "Vous ne recevez aucune rémunération. Les gains vont à : ",
    practice: "Ce sont des tâches d’entraînement, et personne n’est payé.",
    operatorOf: (place) => `l’exploitant de ${place}`,
    poolRefuses: "Le pool de minage rejette ce travail, qui ne rapporte donc rien à personne pour le moment.",
  },
  es: {
    title: "Minar Quantus",
    about:
      "Ceda la capacidad de cálculo libre de este dispositivo y la electricidad que consume. Funciona hasta que lo detenga o salga de la página.",
    destination: "Los resultados se envían a",
    rate: "Hashes por segundo",
    work: "Hashes en total",
    accepted: "Resultados aceptados",
    searching: "Minando.",
    warning: "Esto es minería de criptomonedas (Quantus).",
    payee: "Usted no recibe ningún pago. Las recompensas son para: ",
    practice: "Son tareas de práctica y nadie recibe ningún pago.",
    operatorOf: (place) => `el operador de ${place}`,
    poolRefuses: "El pool de minería está rechazando este trabajo, así que por ahora nadie cobra por él.",
  },
  pt: {
    title: "Minerar Quantus",
    about:
      "Ceda a capacidade de processamento livre deste dispositivo e a eletricidade que ele consome. A mineração continua até você pará-la ou sair da página.",
    destination: "Os resultados vão para",
    rate: "Hashes por segundo",
    work: "Total de hashes",
    accepted: "Resultados aceitos",
    searching: "Minerando.",
    warning: "Isto é mineração de criptomoeda (Quantus).",
    payee: "Você não recebe pagamento. As recompensas vão para: ",
    practice: "Estas são tarefas de treino, e ninguém recebe pagamento.",
    operatorOf: (place) => `o operador de ${place}`,
    poolRefuses:
      "O pool de mineração está rejeitando este trabalho, então por enquanto ninguém recebe por ele.",
  },
  ru: {
    title: "Майнинг Quantus",
    about:
      "Отдайте свободную вычислительную мощность этого устройства и электроэнергию, которую оно потребляет. Майнинг идёт, пока вы не остановите его или не покинете страницу.",
    destination: "Результаты отправляются на",
    rate: "Хешей в секунду",
    work: "Всего хешей",
    accepted: "Принято результатов",
    searching: "Идёт майнинг.",
    warning: "Это майнинг криптовалюты (Quantus).",
    payee: "Вам за это не платят. Вознаграждение получает: ",
    practice: "Это тренировочные задания, за них никому не платят.",
    operatorOf: (place) => `оператор ${place}`,
    poolRefuses: "Майнинг-пул отклоняет эту работу, поэтому сейчас она никому не приносит дохода.",
  },
  ja: {
    title: "Quantus をマイニング",
    about:
      "この端末の余っている計算能力と、そのために消費する電力を提供します。停止するかページを離れるまで実行されます。",
    destination: "シェアの送信先：",
    rate: "毎秒のハッシュ数",
    work: "合計ハッシュ数",
    accepted: "受理されたシェア",
    searching: "マイニングしています。",
    warning: "これは暗号資産（仮想通貨）のマイニングです（Quantus）。",
    payee: "あなたに報酬は支払われません。報酬の受取人：",
    practice: "これは練習用の作業で、誰にも報酬は支払われません。",
    operatorOf: (place) => `${place} の運営者`,
    poolRefuses: "マイニングプールがこの作業を拒否しているため、現在は誰にも報酬が支払われません。",
  },
  ko: {
    title: "Quantus 채굴",
    about:
      "이 기기의 남는 연산 능력과 그에 드는 전기를 제공합니다. 중지하거나 페이지를 떠날 때까지 실행됩니다.",
    destination: "셰어를 받는 곳:",
    rate: "초당 해시 수",
    work: "총 해시 수",
    accepted: "승인된 셰어",
    searching: "채굴하는 중입니다.",
    warning: "이것은 암호화폐 채굴입니다(Quantus).",
    payee: "귀하에게는 보상이 지급되지 않습니다. 보상 수령인: ",
    practice: "연습용 작업이며 누구에게도 보상이 지급되지 않습니다.",
    operatorOf: (place) => `${place} 운영자`,
    poolRefuses: "채굴 풀이 이 작업을 거부하고 있어 지금은 누구에게도 보상이 지급되지 않습니다.",
  },
  zh: {
    title: "Quantus 挖矿",
    about: "贡献此设备的空闲算力及其消耗的电力。它会一直运行，直到您停止或离开页面。",
    destination: "份额发送至",
    rate: "每秒哈希数",
    work: "哈希总数",
    accepted: "已接受的份额",
    searching: "正在挖矿。",
    warning: "这是加密货币挖矿（Quantus）。",
    payee: "您不会获得报酬。收益归：",
    practice: "这些是练习任务，没有人会获得报酬。",
    operatorOf: (place) => `${place} 的运营者`,
    poolRefuses: "矿池正在拒收这些工作成果，因此目前没有人会获得收益。",
  },
};
