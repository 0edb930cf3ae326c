import System.IO (hSetEncoding, stdout, utf8)
import Tokens
import qualified Tokens.CompiledTokenizer as Compiled
import qualified Tokens.Encoding as Encoding
import qualified Tokens.Tokenizer as Tokenizer

main :: IO ()
main = do
  hSetEncoding stdout utf8
  model <- newWordPiece [("[UNK]", 0), ("the", 1), ("café", 2), ("##s", 3 :: Int)] Nil
  tokenizer <- newTokenizer model
  Tokenizer.setNormalizer tokenizer =<< newLowercase
  Tokenizer.setPreTokenizer tokenizer =<< newWhitespace
  Tokenizer.setDecoder tokenizer =<< newWordPieceDecoder Nil
  compiled <- Tokenizer.compile tokenizer
  encoding <- Compiled.encode compiled "The CAFÉS closed" Nil
  putStrLn . unwords . map show =<< Encoding.ids encoding
  putStrLn =<< Compiled.decode compiled encoding Nil
