primary: "#0b5cad"
accent: "#e8a100"
ink: "#1c1c1e"
